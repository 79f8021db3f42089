package weka.clusterers.swarm;

/** The numeric part of every component of a mixture. It never changes, so threads may share it. */
interface Gaussians {
  double LOG_ROOT_TWO_PI = Math.log(2 * Math.PI) / 2;

  /** Adds each component's log density, in the user's units, at scaled values that are NaN where missing. */
  void addLogDensities(double[] values, double[] logs);
}
