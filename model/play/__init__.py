"""What is done with a model: frozen play, checking an extension, and saving its memory."""
