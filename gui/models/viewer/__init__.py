"""The viewer's logic: the tool in hand, the mask images, and what it says of its picture."""
