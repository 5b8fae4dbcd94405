from ._bootstrap import Statistic as Statistic
from ._bootstrap import percentile_interval as percentile_interval
from ._bootstrap import redraw as redraw
from ._bootstrap import resample_counts as resample_counts
from ._intervals import Interval as Interval
from ._intervals import error_interval as error_interval
from ._intervals import mean_interval as mean_interval
from ._intervals import standard_error as standard_error
