"""Who can sit on a council, the councils that people have saved, and which one answers."""
