"""A module's state dict: its tensors by name. Each module saves and loads its own part."""

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...compat.lacking import refuse_torchs, torch_keywords
from ...tensors import Tensor
from ...tensors.watch import observed
from .tree import ModuleTree

EXTRA = "_extra_state"  # the key for what a module's own `get_extra_state` returns


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        keys = f"_IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"
        return keys if any(self) else "<All keys matched successfully>"


class ModuleState(ModuleTree):
    """Saves and loads. A subclass may override any of these methods, as in torch."""

    _version = 1  # saved beside the tensors, for a `_load_from_state_dict` that converts old ones

    def _saved_tensors(self) -> dict[str, Tensor]:
        members, unsaved = self._parameters | self._buffers, self._non_persistent_buffers_set
        return {name: x for name, x in members.items() if x is not None and name not in unsaved}

    @observed("gave_state")
    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
        """The parameters and buffers by name. They share the module's memory."""
        if destination is None:
            destination = OrderedDict()
            destination._metadata = OrderedDict()
        getattr(destination, "_metadata", {})[prefix[:-1]] = {"version": self._version}
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                path = f"{prefix}{name}."
                child.state_dict(destination=destination, prefix=path, keep_vars=keep_vars)
        return destination

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        for name, tensor in self._saved_tensors().items():
            destination[prefix + name] = tensor if keep_vars else tensor.detach()
        if hasattr(type(self), "get_extra_state"):
            destination[prefix + EXTRA] = self.get_extra_state()

    @torch_keywords
    @observed("loading_state", first=True)
    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> Any:
        """Copy the values in. With `strict`, a key that is missing or left over is an error."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"Expected state_dict to be dict-like, got {type(state_dict)}.")
        keys, metadata = _IncompatibleKeys([], []), getattr(state_dict, "_metadata", {})
        faults: list[str] = []

        def load(module: Any, state: Any, prefix: str) -> None:
            state = {key: value for key, value in state.items() if key.startswith(prefix)}
            about = metadata.get(prefix[:-1], {})
            module._load_from_state_dict(state, prefix, about, True, *keys, faults)
            for name, child in module._modules.items():
                if child is not None:
                    load(child, state, f"{prefix}{name}.")

        load(self, state_dict, "")
        for kind, names in zip(("Missing", "Unexpected"), keys):
            if strict and names:
                faults.append(f'{kind} key(s) in state_dict: "' + '", "'.join(names) + '". ')
        if faults:
            heading = f"Error(s) in loading state_dict for {type(self).__name__}:"
            raise RuntimeError("\n\t".join([heading, *faults]))
        return keys

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        given = {key[len(prefix) :]: x for key, x in state_dict.items() if key.startswith(prefix)}
        for name, own in self._saved_tensors().items():
            if name not in given:
                missing_keys += [prefix + name] if strict else []
            elif not isinstance(value := given.pop(name), Tensor):
                refuse_torchs(value)
                error_msgs.append(f'expected a Tensor for "{prefix}{name}", but got {type(value)}')
            elif value.shape != own.shape:
                error_msgs.append(
                    f"size mismatch for {prefix}{name}: copying a param with shape {value.shape} "
                    f"from checkpoint, the shape in current model is {own.shape}."
                )
            else:
                own.detach().copy_(value.detach())
        if hasattr(type(self), "set_extra_state"):
            if EXTRA in given:
                self.set_extra_state(given.pop(EXTRA))
            elif strict:
                missing_keys.append(prefix + EXTRA)
        for name in given:  # what is left is for the children, or for nobody
            if strict and not ("." in name and name.partition(".")[0] in self._modules):
                unexpected_keys.append(prefix + name)
