"""What the ratings that people really gave have to say."""
