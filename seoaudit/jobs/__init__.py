"""Saved projects, their schedules, and launching crawls."""
