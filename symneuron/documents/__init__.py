"""Checks the formulas of existing notes: files, to formulas with positions, to claims in context, to verdicts."""
