const search = document.getElementById("search");
const boxes = [...document.querySelectorAll("#filters [type=checkbox]")];
const menus = [...document.querySelectorAll("#filters select")];
const results = [...document.getElementById("results").children].map((element) => ({
  element,
  count: Number(element.dataset.count),
  name: element.querySelector(".name").textContent.toLowerCase(),
}));

function filter() {
  const groups = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = menus.filter((menu) => menu.value);
  let [shown, total] = [0, 0];
  for (const { element, count, name } of results) {
    const wanted =
      groups.has(element.dataset.group) &&
      chosen.every((menu) => element.dataset[menu.name]?.split("\n").includes(menu.value)) &&
      words.every((word) => name.includes(word));
    if (element.hidden === wanted) element.hidden = !wanted;
    shown += wanted * count;
    total += count;
  }
  document.getElementById("shown").value = `${shown} of ${total} shown`;
}

function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  if (linked) linked.open = true;
}

for (const type of ["input", "change"]) document.getElementById("filters").addEventListener(type, filter);
addEventListener("hashchange", openLinked);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
filter();
openLinked();
