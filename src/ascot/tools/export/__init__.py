"""An operator as Ascend C, in the folders that CANN expects."""
