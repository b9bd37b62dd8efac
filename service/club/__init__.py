"""What a club needs beyond single matches: seeks, talk, notices, tournaments and moderation."""
