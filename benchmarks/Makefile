PYTHON ?= python3.11
VENV ?= $(CURDIR)/.venv
SHARED ?= ../shared

.PHONY: speed truth

speed truth: $(VENV)/installed
	cd .. && $(VENV)/bin/python -m benchmarks.$@ --shared $(SHARED) $(ARGS)

$(VENV)/installed: requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --requirement requirements.txt
	$(VENV)/bin/python -m pip install --quiet --no-deps --editable ..
	touch $@
