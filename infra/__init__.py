"""What runs Knowtree as a fleet. It is not part of the installed package."""
