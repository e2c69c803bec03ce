"""Train the built-in models and put them in the package: python scripts/build_weights.py DATA WORK_FOLDER"""

import sys
from pathlib import Path

from handcue.models.file import BUILT_IN
from handcue.training.default import recipe
from handcue.training.du import shipped

data, work = map(Path, sys.argv[1:])
recipe.build(data, work / "default").save(BUILT_IN / "default.handcue")
shipped.build(data, work / "bisl").save(BUILT_IN / "bisl.handcue")
