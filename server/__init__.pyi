from .components import Board as Board
from .components import Curve as Curve
from .notebook import Laboratory as Laboratory
