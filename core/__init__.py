"""What is measured: video, face, flow, head motion, features, events and simulation."""
