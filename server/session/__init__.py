"""What the server keeps for each tab. It knows nothing of Solara, and `commands` changes it."""
