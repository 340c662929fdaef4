"""What happens in the simulated interview."""

from microexpr.core.simulation.scene import Course

FPS, FRAMES = 25, 400
# The first window ends after frame 319, in the middle of the sixth movement.
STARTS = {20: "12", 62: "4", 125: "1+2", 188: "L12", 250: "9", 315: "12", 370: "1+2"}
EVENTS = [(code, 1.6, Course(start, start + 4, start + 10)) for start, code in STARTS.items()]
APEXES = [start + 4 for start in STARTS]
BLINK_FRAMES = (95, 222, 292)


def apexes(result):
    return [event.apex_frame for event in result.events]
