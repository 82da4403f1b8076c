"""The open project: its clips, their edits with undo, and its recovery file."""
