import sys

from . import COMPILED, compiled, faults

COMPILED.write_bytes(compiled())
found = list(faults())
sys.stdout.reconfigure(encoding="utf-8")
print("\n\n".join(found) or f"Every text has its Chinese. Wrote {COMPILED}.")
sys.exit(1 if found else 0)
