"""What people see, as Block Kit. Nothing here touches the network or the database."""
