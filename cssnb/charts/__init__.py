"""Charts, as functions that return Altair objects.

``charts.sociogram(net)`` shows in a notebook, joins others with ``|`` and ``&``, and is exported by
``.save("net.png")`` or ``.save("net.svg")``. ``charts.sociogram.figure(net)`` gives the same chart
as plain data, a :class:`Figure`, which is what the live panels send.
"""

from . import display as display
from . import theme as theme
from .distributions import beta_densities as beta_densities
from .distributions import histogram as histogram
from .figure import Figure as Figure
from .figure import combine as combine
from .general import bars as bars
from .general import intervals as intervals
from .general import lines as lines
from .general import scatter as scatter
from .graph import organisation as organisation
from .graph import sociogram as sociogram
from .matrix import distances as distances
from .matrix import heat_table as heat_table
from .matrix import slices as slices
from .matrix import sociomatrix as sociomatrix
from .placement import layout as layout
