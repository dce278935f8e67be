"""Symptoms, the rules that explain them, and fixes."""
