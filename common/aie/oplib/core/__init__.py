"""Schedules that tilers share. Bundling indents each module into a function, where `import *` cannot be."""
