"""The process engineer's statistics, rankings, studies and tuning."""
