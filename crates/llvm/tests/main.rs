mod yardstick;
