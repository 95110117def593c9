"""Schedules that tilers share. Bundling pastes these modules into one file, so their names must differ."""
