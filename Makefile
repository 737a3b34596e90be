# Short names for the tasks in tasks.py.
PYTHON ?= python3
TASKS := run serve test test-all lint bench results

.PHONY: $(TASKS)
$(TASKS):
	@$(PYTHON) tasks.py $@
