"""Times the operators beside their peers."""
