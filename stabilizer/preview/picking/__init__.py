"""The box that a click means: around the subject under the pointer, or on the motion layer there.

Points are complex here, and count from the picture's top left corner, in lengths of its long side.

click    what is known of the frame that was clicked
boxes    arrays of boxes
layer    the box for a mark of the scene
subject  the box for a subject's mark, by the cues in `contrast`
"""
