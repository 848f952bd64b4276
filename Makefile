PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: chapter

chapter: $(READY)
	@$(BIN)/python -m tools.build chapter "$(NAME)"

$(READY):
	false
