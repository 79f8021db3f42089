package weka.clusterers.swarm;

import weka.core.WekaException;

/** Finds the nearest centre, by the distance that Clusters in model.py defines. */
final class Centres implements Predictor {
  /** TIE_FACTOR in ties.py. */
  private static final double TIE_FACTOR = 1.0 - 1e-12;

  private final int size;
  private final double[] fills;
  private final double[] offsets;
  private final double[] scales;
  private final boolean isCosine;
  private final double[][][] coordinates; // [attribute][its column][cluster]
  // [attribute][label][cluster]: the squared distance in the attribute's columns. The undeclared label is last.
  // Under the cosine distance it lacks the label's own column, whose value depends on the row's length.
  private final double[][][] costs; // null for a numeric attribute

  Centres(Message fit, int[] labelCounts, int size) {
    this.size = size;
    fills = fit.doubles("fills");
    offsets = fit.doubles("offsets");
    scales = fit.doubles("scales");
    isCosine = fit.has("distance") && fit.texts("distance")[0].equals("cosine");
    coordinates = new double[labelCounts.length][][];
    costs = new double[labelCounts.length][][];
    double[][] centres = fit.matrix("centres", size);
    for (int a = 0, column = 0; a < labelCounts.length; a++) {
      boolean isNominal = labelCounts[a] > 0;
      coordinates[a] = new double[Math.max(1, labelCounts[a])][size];
      for (double[] coordinate : coordinates[a]) {
        for (int c = 0; c < size; c++) {
          coordinate[c] = centres[c][column] * (isNominal ? scales[a] : 1);
        }
        column++;
      }
      costs[a] = isNominal ? squaresOfOtherLabels(coordinates[a], size) : null;
      for (int label = 0; label < labelCounts[a] && !isCosine; label++) {
        addSquares(scales[a], coordinates[a][label], costs[a][label]);
      }
    }
  }

  @Override
  public int clusterOf(double[] cells) throws WekaException {
    double shrinking = isCosine ? inverseLength(cells) : 1;
    double[] distances = new double[size];
    for (int a = 0; a < cells.length; a++) {
      double value = Double.isNaN(cells[a]) ? fills[a] : cells[a];
      if (costs[a] == null) {
        addSquares((value - offsets[a]) * scales[a] * shrinking, coordinates[a][0], distances);
        continue;
      }
      int label = (int) value;
      double[] cost = costs[a][label];
      for (int c = 0; c < distances.length; c++) {
        distances[c] += cost[c];
      }
      if (isCosine && label < coordinates[a].length) {
        addSquares(scales[a] * shrinking, coordinates[a][label], distances);
      }
    }
    int nearest = 0;
    for (int c = 1; c < size; c++) {
      if (distances[c] < distances[nearest] * TIE_FACTOR) {
        nearest = c;
      }
    }
    if (!Double.isFinite(distances[nearest])) {
      throw new WekaException("The row's values are so large that their squares overflow.");
    }
    return nearest;
  }

  /** Of the scaled row: 1 for a row of zeros, and NaN for one that overflows. */
  private double inverseLength(double[] cells) {
    double squares = 0;
    for (int a = 0; a < cells.length; a++) {
      double value = Double.isNaN(cells[a]) ? fills[a] : cells[a];
      double unscaled = costs[a] == null ? value - offsets[a] : value < coordinates[a].length ? 1 : 0;
      squares += (unscaled * scales[a]) * (unscaled * scales[a]);
    }
    return squares == 0 ? 1 : Double.isFinite(squares) ? 1 / Math.sqrt(squares) : Double.NaN;
  }

  private static void addSquares(double value, double[] coordinate, double[] distances) {
    for (int c = 0; c < distances.length; c++) {
      double difference = value - coordinate[c];
      distances[c] += difference * difference;
    }
  }

  private static double[][] squaresOfOtherLabels(double[][] coordinates, int size) {
    double[][] others = new double[coordinates.length + 1][size];
    double[] all = others[coordinates.length];
    for (double[] ofLabel : coordinates) {
      addSquares(0, ofLabel, all);
    }
    for (int label = 0; label < coordinates.length; label++) {
      for (int c = 0; c < size; c++) {
        others[label][c] = all[c] - coordinates[label][c] * coordinates[label][c];
      }
    }
    return others;
  }
}
