package weka.clusterers.swarm;

import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;

/** What a build leaves: the training attributes, and the fields of Model in model.py. It never changes. */
final class Model {
  final Header header;
  final Message fit;
  final int size;
  final Mixture mixture; // null if the nearest centre decides
  private final Centres centres; // null if the mixture decides

  Model(Header header, Message fit) {
    this.header = header;
    this.fit = fit;
    size = fit.doubles("sizes").length;
    int[] labelCounts = header.saved().ints("label_counts");
    mixture = fit.has("log_priors") ? new Mixture(fit, labelCounts) : null;
    centres = mixture == null ? new Centres(fit, labelCounts, size) : null;
  }

  int clusterOf(Instance row) throws WekaException {
    double[] cells = header.cellsOf(row);
    return mixture == null ? centres.nearest(cells) : mixture.likeliest(cells);
  }

  Instances centroids() {
    Instances centroids = new Instances(header.attributes(), size);
    for (double[] centroid : fit.matrix("centroids", size)) {
      centroids.add(new DenseInstance(1, centroid));
    }
    return centroids;
  }
}
