// A picture that a border is filled from.

typedef struct {
    float picture, share, distance, unused;  // its number, its weight for its distance, and that distance
    float gains[4], biases[4];               // for each of the frame's channels, to get the own picture's exposure
} Neighbour;
