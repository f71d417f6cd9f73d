"""The rest of torch's autograd interface: your own operations, and gradients on request."""

from ..compat.lacking import missing_name
from ..engine.grad_mode import enable_grad, no_grad, set_grad_enabled
from .anomaly import detect_anomaly, set_detect_anomaly
from .function import Function
from .gradients import GradcheckError, backward, grad, gradcheck
from .variable import Variable

__getattr__ = missing_name(__name__)
