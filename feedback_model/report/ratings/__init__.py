"""What a report says of real ratings: how systems differ in them, and which cues go with them."""
