"""The rest of torch's autograd interface: your own operations, and gradients on request."""

from ..tensors.grad_mode import enable_grad, no_grad, set_grad_enabled
from . import function, functional
from .anomaly import detect_anomaly, set_detect_anomaly
from .checking import GradcheckError, gradcheck, gradgradcheck
from .function import Function
from .gradients import backward, grad
from .variable import Variable
