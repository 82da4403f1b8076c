// A picture that a border is filled from.

typedef struct {
    float picture, share, unused[2];  // its number, and its weight for its distance
    float gains[4], biases[4];        // for each of the frame's channels, what gives it the own picture's exposure
} Neighbour;
