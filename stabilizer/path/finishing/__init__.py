"""What is done with the corrections once each shot has been solved.

shake     measures them on the scene's tracks
fallback  puts simpler ones in their place where they would add shake
easing    joins those of two shots in a dissolve or a fade
filled    measures how much of the output they leave to be filled
"""
