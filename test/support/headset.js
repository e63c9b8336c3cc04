// Installs iwer's Quest 3, and moves its devices as smoothly as the frame rate allows.

window.headset = new IWER.XRDevice(IWER.metaQuest3, { fovy: 1.15 });
headset.installRuntime({ forceInstall: true });

const deviceAt = (path) => path.reduce((owner, key) => owner[key], headset);
const nextFrame = () => new Promise(requestAnimationFrame);

window.place = (path, position, quaternion) => {
  deviceAt(path).position.set(...position);
  deviceAt(path).quaternion.set(...quaternion);
};

window.glide = async (path, poses) => {
  for (const [position, quaternion] of poses) {
    place(path, position, quaternion);
    await nextFrame();
  }
};

window.pulses = [];
navigator.xr.requestSession = ((request) => async (...options) => {
  const session = await request(...options);
  session.addEventListener("inputsourceschange", ({ added }) => {
    for (const { handedness, gamepad } of added) {
      const actuator = gamepad?.hapticActuators?.[0];
      if (actuator) actuator.pulse = (strength) => pulses.push([handedness, strength]);
    }
  });
  return session;
})(navigator.xr.requestSession.bind(navigator.xr));
