# The public names. Type checkers and editors read this list, and so does __init__.py.
from . import plot as plot
from . import simulate as simulate
from . import theory as theory
from .analysis.compare import compare as compare
from .analysis.contrast import contrast as contrast
from .analysis.diagnose import diagnose as diagnose
from .analysis.forecast import forecast as forecast
from .analysis.forecast.backtest import backtest as backtest
from .analysis.granger import granger as granger
from .analysis.group_graph import group_graph as group_graph
from .analysis.joint import joint as joint
from .analysis.online import OnlineNetwork as OnlineNetwork
from .analysis.place import place as place
from .analysis.placebo import placebo as placebo
from .analysis.responses import responses as responses
from .analysis.rolling import rolling as rolling
from .analysis.spectra import spectra as spectra
from .analysis.spillovers import spillovers as spillovers
from .analysis.step_response import step_response as step_response
from .analysis.video import video as video
from .errors import InputError as InputError
from .network.api import identify as identify
from .network.api import infer as infer
from .network.result import Network as Network
from .nodes.model import NodeModel as NodeModel
from .output import load as load
from .output import write as write
from .records import Record as Record
from .records import read as read
from .regression.classic.estimators import MKL as MKL
from .regression.classic.estimators import PARD as PARD

__version__: str
