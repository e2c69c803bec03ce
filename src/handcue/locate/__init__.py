"""Stages that propose where hands are."""
