// One step of a path. Scoring the later frame against the earlier one's visibility plus the change
// in the truth makes its error the change in error, which is shimmer.
#pragma once

#include "sweep/pipeline.hpp"

namespace shadowlab {

class Motion {
 public:
  // Points both pipelines at the world points that they share.
  Motion(Workspace& workspace, const Scene& earlier, std::size_t light, Pipeline& later,
         const Mask* mask);

  // `settings` are the earlier frame's, and the biases and offsets its batch.
  Reference reference(const Settings& settings, std::span<const DepthBias> biases, Offsets offsets);

 private:
  Pipeline earlier_;
  Held<PointData> truth_change_;
};

}  // namespace shadowlab
