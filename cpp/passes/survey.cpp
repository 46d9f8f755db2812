#include "passes/survey.hpp"

namespace shadowlab {
namespace {

constexpr int kSurveySide = 256;
// What a pixel with no edge in sight counts for: coarse maps miss thin casters.
constexpr float kUnseenEdges = 0.004F;

}  // namespace

LayoutSettings survey_settings(const LayoutSettings& settings) {
  LayoutSettings coarse;
  coarse.fit = Fit::receivers;
  coarse.max_distance = settings.max_distance;
  coarse.size = std::min(kSurveySide, settings.size);
  coarse.cascades = coarse.size < settings.size / 2 ? coarse.cascades : settings.cascades;
  coarse.guard = 2;
  return coarse;
}

std::shared_ptr<const Filter> survey_filter() {
  static const auto filter = [] {
    auto made = std::make_shared<Filter>();
    made->snippet = std::make_shared<Snippet>(
        Snippet{{}, "float visibility(Lookup at) { return lit(vec2(0.0)); }"});
    made->footprint = 1;
    return made;
  }();
  return filter;
}

Survey survey_edges(Device& device, const Lookup& lookup, const Patches& patches,
                    const Points& points) {
  const auto program = prepare(device, "survey", lookup);
  program->set("u_unseen_edges", kUnseenEdges);
  const Array<float> weights = run_for_each_point(device, *program, lookup, GL_R32F).read();
  Survey survey{{}, std::vector<float>(patches.list().size())};
  for (std::size_t i = 0; i < points.list.size(); ++i)
    survey.weights[patches.patch_of(i)] += weights[i];
  return survey;
}

}  // namespace shadowlab
