"""What the mouse and the keys do in the picture: a Handler for each tool, with the drags that it begins."""
