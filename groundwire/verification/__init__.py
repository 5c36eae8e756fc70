"""An answer cut into claims, and the verifiers that check each against its evidence."""
