# The model checker and the fencepost command.
