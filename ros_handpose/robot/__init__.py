"""Robot hands: what a URDF holds, following the operator, grasping and safety."""
