"""Ray's workers import this first, as `RAY_preload_python_modules` tells them to.

Serve imports pandas and pyarrow wherever they are installed, and does without them otherwise. No model uses them.
"""

import sys

for _name in ("pandas", "pyarrow"):
    sys.modules.setdefault(_name, None)  # type: ignore[arg-type]
