#include "flow/offload/offload_jobs.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "flow/offload/scan.h"
#include "graph/analysis/dynamic_products.h"
#include "graph/spec/spec.h"
#include "scan/choice.h"
#include "target/instances.h"
#include "target/placement.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// Regions that compute the same, and so need one operator.
struct Want {
  std::string name;
  bool is_users_name = false;
  std::string origin;
  std::vector<graph::Region> regions;
  /// The same nodes elsewhere may run well on the NPU, so only a user's selection stands for all instances.
  bool takes_all_instances = false;
};

std::vector<graph::NodeIndex> nodes_of(const std::vector<graph::Region>& regions) {
  std::vector<graph::NodeIndex> nodes;
  for (const graph::Region& region : regions)
    nodes.insert(nodes.end(), region.nodes.begin(), region.nodes.end());
  std::ranges::sort(nodes);
  return nodes;
}

class JobChooser {
 public:
  JobChooser(const Context& context, const OpenModel& opened, const OffloadRequest& request,
             const std::set<graph::NodeIndex>& alone)
      : context_(context),
        opened_(opened),
        model_(opened.model),
        request_(request),
        alone_(alone),
        options_(scan_options(context, opened)) {
    options_.wants_fusions = request.fuse;
    scan_ = scan::scan(model_, options_);
    result_.placement = placement_of(model_, scan_, {});
    result_.model_us = scan::estimate(model_, scan_, options_.rates).us();
  }

  OffloadJobs choose() {
    for (const project::ReleaseOperator& entry : opened_.folder.config.operators) add_listed(entry);
    load_other_operators();
    for (const Want& want : selected_wants()) add_selected(want);
    if (request_.selections.empty() || request_.fuse) add_predicted();
    return std::move(result_);
  }

 private:
  OffloadJob* find_job(const std::string& name) {
    const auto job =
        std::ranges::find(result_.jobs, name, [](const OffloadJob& each) { return each.entry.name; });
    return job == result_.jobs.end() ? nullptr : &*job;
  }

  void add_listed(const project::ReleaseOperator& entry) {
    OffloadJob& job = result_.jobs.emplace_back(
        OffloadJob{.summary = {.name = entry.name, .origin = "listed", .reused = true}, .entry = entry});
    // An entry that no longer fits is bad input: a release made around it could not be made again.
    const Operator op = load_operator(context_, entry.name);
    job.op = op;
    require_target(op, target_of(context_));
    for (const graph::Node& node : op.spec.nodes()) job.summary.op_types.push_back(node.op_type);
    for (const graph::NodeIndex node : graph::find_nodes(model_, entry.nodes)) owners_[node] = entry.name;
    note_instances(op, entry);
    known_.push_back(op);
  }

  void note_instances(const Operator& op, const project::ReleaseOperator& entry) {
    for (const graph::Match& match : instances_in(model_, op, entry))
      replaced_.insert(match.nodes.begin(), match.nodes.end());
  }

  void load_other_operators() {
    for (const std::string& name : context_.workspace.operators()) {
      if (find_job(name) != nullptr) continue;
      try {
        const Operator op = load_operator(context_, name);
        if (!has_target(op.config, target_of(context_))) continue;
        if (request_.domain.value_or(op.config.domain) == op.config.domain) known_.push_back(op);
      } catch (const InputError& error) {
        context_.progress(sformat("Passing over ops/{}: {}", name, error.diagnostics().front().what));
      }
    }
  }

  /// Appends one want for each kind of region among `regions`.
  void add_wants(std::vector<Want>& wants, Want like, const std::vector<graph::Region>& regions) const {
    const std::string stem = like.name;
    int number = 0;
    for (const std::vector<std::size_t>& group : graph::group_repeats(model_, regions)) {
      if (++number > 1) like.name = sformat("{}_{}", stem, number);
      Want& want = wants.emplace_back(like);
      for (const std::size_t index : group) want.regions.push_back(regions[index]);
    }
  }

  [[nodiscard]] std::vector<Want> selected_wants() {
    std::vector<Want> wants;
    for (const graph::NamedRegions& each :
         graph::select_operators(model_, request_.selections, request_.widening))
      add_wants(wants, {each.name, each.is_users_name, "selected", {}, /*takes_all_instances=*/true},
                each.regions);
    for (const Want& want : wants) {
      if (!want.is_users_name) continue;
      project::check_operator_name(want.name);
      users_names_.insert(want.name);
    }
    return wants;
  }

  void add_selected(const Want& want) {
    const std::optional<Operator> op = operator_for(want);
    for (const graph::NodeIndex node : nodes_of(want.regions)) {
      if (!owners_.contains(node) || (op && owners_.at(node) == op->name)) continue;
      throw InputError({.rule = "OFF003",
                        .where = model_.origin(),
                        .what = sformat("{} cannot go to both {} and {}",
                                        graph::describe(model_.nodes()[node]), owners_.at(node), want.name),
                        .fix = sformat("select it once, or remove the entry of {} from {}", owners_.at(node),
                                       display_path(opened_.folder.release_file()))});
    }
    if (!op && want.is_users_name) {
      context_.workspace.require_new_operator(want.name);
      if (find_job(want.name) != nullptr) {
        throw InputError(
            {.rule = "OFF003",
             .where = "the command line",
             .what = sformat("{} names selections that compute different things", quote(want.name)),
             .fix = "give each a name of its own"});
      }
    }
    const Diagnostics refusal = assign(want, op);
    if (!refusal.empty()) add_job(want, free_name(want)).note(report::Phase::Generate, refusal);
  }

  /// Blocks go first. They take nodes from the lighter fusions, which are then found again among the rest.
  void add_fusions(const scan::Scan& scan) {
    for (const scan::Candidate& block : scan.blocks) add_candidate(block, "fusion");
    scan::Options options = options_;
    for (const auto* candidates : {&scan.chains, &scan.blocks}) {
      for (const scan::Candidate& candidate : *candidates) {
        for (const graph::NodeIndex node : nodes_of(candidate.regions)) {
          if (replaced_.contains(node)) options.taken_nodes.insert(node);
        }
      }
    }
    const std::vector<scan::Candidate> fusions =
        options.taken_nodes.empty() ? scan.fusions : scan::scan(model_, options).fusions;
    for (const scan::Candidate& fusion : fusions) {
      if (fusion.generatable) add_candidate(fusion, "fusion");
    }
  }

  /// A fusion that holds a whole chain keeps it as wide as an operator of its own would.
  static bool lies_in_fusion(const scan::Candidate& chain, const scan::Scan& scan) {
    return std::ranges::any_of(scan.fusions, [&](const scan::Candidate& fusion) {
      return fusion.generatable && std::ranges::includes(nodes_of(fusion.regions), nodes_of(chain.regions));
    });
  }

  void add_predicted() {
    const scan::Scan& scan = scan_;
    for (const scan::Candidate& chain : scan.chains) {
      if (!request_.fuse || !lies_in_fusion(chain, scan)) add_candidate(chain, "chain");
    }
    if (request_.fuse) add_fusions(scan);
    for (const scan::Candidate& chain : scan.chains) add_candidate(chain, "chain");
    if (!request_.selections.empty()) return;
    scan::Options options = options_;
    options.taken_nodes = replaced_;
    for (const scan::Candidate& fallback :
         scan::choose(model_, scan, options, {request_.takes_all, alone_}).taken)
      add_candidate(fallback, "fallback");
    merge_into(result_.diagnostics, shape_warnings(model_, scan));
  }

  /// With each node that the NPU lacks as an operator of its own.
  [[nodiscard]] double apart_us(const graph::Region& region) const {
    double us = 0;
    for (const graph::NodeIndex node : region.nodes) {
      us += scan_.nodes[node].place == scan::Place::Cpu
                ? scan::expected_us(model_, graph::make_region(model_, {node}), options_.rates)
                : scan::built_in_us(model_, node, options_.rates);
    }
    return us;
  }

  void note_company(OffloadJob& job, const Want& want) const {
    const auto is_built_in = [&](graph::NodeIndex node) {
      return scan_.nodes[node].place != scan::Place::Cpu &&
             scan::built_in_us(model_, node, options_.rates) > 0;
    };
    const std::vector<graph::NodeIndex> nodes = nodes_of(want.regions);
    const auto is_alone = [&](graph::NodeIndex node) { return alone_.contains(node); };
    if (job.summary.origin != want.origin || want.origin == "chain" || want.origin == "selected" ||
        nodes.size() == want.regions.size() || std::ranges::any_of(nodes, is_alone))
      return;
    job.joined.insert(nodes.begin(), nodes.end());
    // Apart, their scales and sums would be rounded on the way through DDR.
    if (std::ranges::any_of(nodes, [&](auto node) { return graph::is_in_dynamic_product(model_, node); }))
      return;
    if (want.origin != "fusion" &&
        (std::ranges::none_of(nodes, is_built_in) || request_.widening.layout || request_.widening.qdq))
      return;
    for (const graph::Region& region : want.regions)
      job.apart_us = job.apart_us.value_or(0) + apart_us(region);
  }

  /// What cannot be generated is passed over here, and reported with all else that stays on the CPU.
  void add_candidate(const scan::Candidate& candidate, const std::string& origin) {
    std::vector<graph::Region> regions = graph::widen(model_, candidate.regions, request_.widening);
    std::erase_if(regions, [&](const graph::Region& region) {
      return std::ranges::any_of(region.nodes,
                                 [&](auto node) {
                                   return replaced_.contains(node) ||
                                          (origin == "fusion" && alone_.contains(node));
                                 }) ||
             (origin == "fusion" && scan::expected_us(model_, region, options_.rates) >= apart_us(region));
    });
    std::vector<Want> wants;
    add_wants(wants, {.name = candidate.name, .origin = origin}, regions);
    for (const Want& want : wants) {
      Diagnostics refusal = assign(want, operator_for(want));
      // A candidate is generatable as it is, so the user should hear that widening spoiled it.
      if (!refusal.empty() && candidate.generatable)
        add_job(want, free_name(want)).note(report::Phase::Generate, refusal);
    }
  }

  [[nodiscard]] bool serves(const Operator& op, const Want& want) const {
    return std::ranges::all_of(want.regions, [&](const graph::Region& region) {
      const std::vector<graph::Match> matches =
          graph::find_matches(op.spec, model_, {.rank_free = op.config.rank_free, .within = region.nodes});
      return matches.size() == 1 && matches.front().nodes == region.nodes;
    });
  }

  /// An operator of ops/ or of this run that computes what is wanted. One that a job has comes first.
  [[nodiscard]] std::optional<Operator> operator_for(const Want& want) {
    std::optional<Operator> found;
    for (const Operator& op : known_) {
      if ((want.is_users_name && op.name != want.name) || !serves(op, want)) continue;
      const auto owner = owners_.find(want.regions.front().nodes.front());
      if (owner != owners_.end() && owner->second == op.name) return op;
      if (!found || (find_job(op.name) != nullptr && find_job(found->name) == nullptr)) found = op;
    }
    return found;
  }

  [[nodiscard]] std::string free_name(const Want& want) {
    if (want.is_users_name) return want.name;
    std::string name = want.name;
    for (int number = 2; find_job(name) != nullptr || users_names_.contains(name) ||
                         fs::exists(context_.workspace.op_folder(name));
         ++number) {
      name = sformat("{}_{}", want.name, number);
    }
    return name;
  }

  OffloadJob& add_job(const Want& want, const std::string& name) {
    OffloadJob job{.summary = {.name = name, .origin = want.origin, .instances = want.regions.size()},
                   .entry = {.name = name, .all_instances = want.takes_all_instances}};
    for (const graph::NodeIndex node : want.regions.front().nodes)
      job.summary.op_types.push_back(model_.nodes()[node].op_type);
    return result_.jobs.emplace_back(std::move(job));
  }

  /// Gives the regions to `op`, or else to a new operator. Returns why none can be generated, if so.
  Diagnostics assign(Want want, std::optional<Operator> op) {
    if (!op) {
      const std::string name = free_name(want);
      try {
        const Blueprint blueprint =
            generated_blueprint(name, graph::make_spec(model_, want.regions.front(), name),
                                request_.domain.value_or(project::OpConfig{}.domain), target_of(context_));
        add_job(want, name).blueprint = blueprint;
        op = known_.emplace_back(name, context_.workspace.op_folder(name), blueprint.config, blueprint.spec);
      } catch (const InputError& error) {
        return error.diagnostics();
      }
      // Like nodes of another rank, say, need another operator.
      Want rest = want;
      std::map<std::vector<Shape>, bool> known;
      const auto fits = [&](const graph::Region& region) {
        std::vector<Shape> shapes;
        for (const std::string& operand : graph::spec_operands(model_, region))
          shapes.push_back(graph::require_static_type(model_, operand).shape);
        if (!known.contains(shapes)) known[shapes] = serves(*op, {.regions = {region}});
        return known.at(shapes);
      };
      std::erase_if(rest.regions, fits);
      if (!rest.regions.empty() && rest.regions.size() < want.regions.size()) {
        std::erase_if(want.regions, std::not_fn(fits));
        rest.is_users_name = false;
        static_cast<void>(assign(want, op));
        return assign(rest, operator_for(rest));
      }
    }
    if (find_job(op->name) == nullptr) add_job(want, op->name).summary.reused = true;

    OffloadJob& job = *find_job(op->name);
    job.op = op;
    note_company(job, want);
    std::vector<graph::NodeIndex> nodes = nodes_of(want.regions);
    std::erase_if(nodes, [&](graph::NodeIndex node) { return !owners_.emplace(node, op->name).second; });
    replaced_.insert(nodes.begin(), nodes.end());
    for (const std::string& word : graph::node_words(model_, nodes)) job.entry.nodes.push_back(word);
    try {
      if (job.entry.all_instances) note_instances(*op, job.entry);
    } catch (const InputError& error) {
      job.note(report::Phase::Extract, error.diagnostics());
    }
    return {};
  }

  const Context& context_;
  const OpenModel& opened_;
  const graph::Model& model_;
  const OffloadRequest& request_;
  const std::set<graph::NodeIndex>& alone_;
  scan::Options options_;
  scan::Scan scan_;
  OffloadJobs result_;
  /// The operators that may be reused, new ones included.
  std::vector<Operator> known_;
  std::set<std::string> users_names_;
  /// The nodes that a job's entry names.
  std::map<graph::NodeIndex, std::string> owners_;
  /// Those, and the nodes of the further instances that entries stand for.
  std::set<graph::NodeIndex> replaced_;
};

}  // namespace

void OffloadJob::note(report::Phase phase, const Diagnostics& found) {
  merge_first_of_each_rule(diagnostics, found);
  const auto error = std::ranges::find(found, Severity::Error, &Diagnostic::severity);
  if (error == found.end() || !is_alive()) return;
  summary.failed_in = phase;
  summary.reason = sformat("{} [{}]", error->what.substr(0, error->what.find_first_of(";\n")), error->rule);
}

OffloadJobs choose_jobs(const Context& context, const OpenModel& opened, const OffloadRequest& request,
                        const std::set<graph::NodeIndex>& alone) {
  return JobChooser(context, opened, request, alone).choose();
}

}  // namespace opsmith::flow
