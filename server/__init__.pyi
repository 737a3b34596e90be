from .components import Board as Board
from .components import Curve as Curve
from .page import Laboratory as Laboratory
