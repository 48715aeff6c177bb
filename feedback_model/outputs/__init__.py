"""Write files and folders so that nothing of the user's is lost."""
