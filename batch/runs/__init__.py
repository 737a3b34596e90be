"""Run folders. `save.py` writes one, and `loader.py` opens it as it was saved.

`resume.py` carries a run on, `reuse.py` uses its tables under other settings, and `trained.py`
takes one player from it. All of them read it through `gate.py`.
"""
