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
from .informants import competence_densities as competence_densities
from .informants import competence_intervals as competence_intervals
from .informants import roc_plane as roc_plane
from .latent import latent_positions as latent_positions
from .matrix import distances as distances
from .matrix import heat_table as heat_table
from .matrix import slices as slices
from .matrix import sociomatrix as sociomatrix
from .placement import layout as layout
from .posterior import evidence as evidence
from .posterior import marginals as marginals
from .posterior import predictive_check as predictive_check
from .posterior import statistic as statistic
from .posterior import traces as traces
