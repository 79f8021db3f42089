package weka.clusterers.swarm;

/** Gaussians whose attributes are independent. */
final class DiagonalGaussians implements Gaussians {
  private final double[][] means;
  private final double[][] whiteners; // 1 / sqrt(2 variance)
  private final double[][] logPeaks;

  DiagonalGaussians(double[][] means, double[][] variances, double[] scales) {
    this.means = means;
    whiteners = new double[means.length][scales.length];
    logPeaks = new double[means.length][scales.length];
    for (int c = 0; c < means.length; c++) {
      for (int i = 0; i < scales.length; i++) {
        whiteners[c][i] = Math.sqrt(0.5) / Math.sqrt(variances[c][i]);
        logPeaks[c][i] = Math.log(scales[i] / Math.sqrt(variances[c][i])) - LOG_ROOT_TWO_PI;
      }
    }
  }

  @Override
  public void addLogDensities(double[] values, double[] logs) {
    for (int c = 0; c < logs.length; c++) {
      double log = 0;
      for (int i = 0; i < values.length; i++) {
        if (!Double.isNaN(values[i])) {
          double white = (values[i] - means[c][i]) * whiteners[c][i];
          log += logPeaks[c][i] - white * white;
        }
      }
      logs[c] += log;
    }
  }
}
