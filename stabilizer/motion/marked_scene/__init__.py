"""The `scene` setting: a motion layer that the user marks takes the place of the automatic choice.

following  the marked layer's tracks, from one picture to the next
fitting    which mark counts in each picture, and the fit that then results
"""
