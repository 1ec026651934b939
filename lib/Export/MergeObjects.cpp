//===- MergeObjects.cpp - Makes one object file of several ----------------===//
//
// This is the little of `ld -r` that a library needs, so that writing one takes
// no other program. Every section stays as it is, under its own header. Only
// the symbol tables are joined, and what refers to them is numbered again.
//
//===----------------------------------------------------------------------===//

#include "MergeObjects.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/StringTableBuilder.h"
#include "llvm/Object/ELF.h"

using namespace latebind;
using namespace llvm;
using namespace llvm::ELF;

using Elf = object::ELF64LE;

template <typename T>
static ArrayRef<char> asBytes(ArrayRef<T> records) {
  return {reinterpret_cast<const char *>(records.data()),
          records.size() * sizeof(T)};
}

static bool isInSection(const Elf::Sym &symbol) {
  return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
}

namespace {

class ObjectMerger {
public:
  void addObject(MemoryBufferRef object);
  void addData(const DataSection &data);
  void applyVisibility(FindPublicSymbol findPublic);
  void write(raw_pwrite_stream &os);

private:
  struct Section {
    StringRef name;
    Elf::Shdr header = {};
    /// Its contents, each at an offset.
    SmallVector<std::pair<uint64_t, ArrayRef<char>>, 1> pieces = {};
    /// The contents of a section of relocations, or of a group.
    std::vector<Elf::Rela> relocations = {};
    std::vector<Elf::Word> members = {};
  };
  struct Symbol {
    std::string name;
    Elf::Sym entry = {};
  };

  uint32_t addSymbol(StringRef name, const Elf::Sym &entry);
  Section &addTable(StringRef name, uint32_t type);
  std::vector<Elf::Sym> sortSymbols(StringTableBuilder &strings);
  void writeSection(Section &section, raw_ostream &os);

  Elf::Ehdr header;
  /// ELF reserves the first of each.
  std::vector<Section> sections{1};
  std::vector<Symbol> symbols{1};
  StringMap<uint32_t> globals;
};

} // namespace

/// Returns the number of the symbol. A definition replaces a reference.
uint32_t ObjectMerger::addSymbol(StringRef name, const Elf::Sym &entry) {
  uint32_t number = symbols.size();
  if (entry.getBinding() != STB_LOCAL)
    number = globals.try_emplace(name, number).first->second;
  if (number == symbols.size())
    symbols.push_back({name.str(), entry});
  else if (entry.isDefined())
    symbols[number].entry = entry;
  return number;
}

/// `object` is one that LLVM has written, so it is valid.
void ObjectMerger::addObject(MemoryBufferRef object) {
  auto file = cantFail(object::ELFFile<Elf>::create(object.getBuffer()));
  header = file.getHeader();
  ArrayRef<Elf::Shdr> headers = cantFail(file.sections());
  auto isTable = [](const Elf::Shdr &section) {
    return is_contained({SHT_NULL, SHT_SYMTAB, SHT_STRTAB}, section.sh_type);
  };
  SmallVector<uint32_t> newSections, newSymbols{0};
  uint32_t count = sections.size();
  for (const Elf::Shdr &section : headers)
    newSections.push_back(isTable(section) ? 0 : count++);

  const Elf::Shdr *table = find_if(headers, [](const Elf::Shdr &section) {
    return section.sh_type == SHT_SYMTAB;
  });
  StringRef names = cantFail(file.getStringTableForSymtab(*table));
  for (Elf::Sym entry : drop_begin(cantFail(file.symbols(table)))) {
    if (isInSection(entry))
      entry.st_shndx = newSections[entry.st_shndx];
    newSymbols.push_back(
        entry.getType() == STT_FILE
            ? 0
            : addSymbol(cantFail(entry.getName(names)), entry));
  }

  for (const Elf::Shdr &old : headers) {
    if (isTable(old))
      continue;
    Section &section =
        sections.emplace_back(Section{cantFail(file.getSectionName(old)), old});
    section.header.sh_link = newSections[old.sh_link];
    if (old.sh_type == SHT_RELA) {
      section.header.sh_info = newSections[old.sh_info];
      section.relocations = cantFail(file.relas(old));
      for (Elf::Rela &relocation : section.relocations)
        relocation.setSymbol(newSymbols[relocation.getSymbol(false)], false);
    } else if (old.sh_type == SHT_GROUP) {
      section.header.sh_info = newSymbols[old.sh_info];
      section.members =
          cantFail(file.getSectionContentsAsArray<Elf::Word>(old));
      for (Elf::Word &member : drop_begin(section.members))
        member = newSections[member];
    } else if (old.sh_type != SHT_NOBITS) {
      section.pieces = {{0, asBytes(cantFail(file.getSectionContents(old)))}};
    }
  }
}

void ObjectMerger::addData(const DataSection &data) {
  Section section{data.name};
  uint64_t size = 0;
  Align alignment;
  for (const DataSection::Constant &constant : data.constants) {
    if (!globals.contains(constant.name))
      continue;
    size = alignTo(size, constant.alignment);
    Elf::Sym entry = {};
    entry.setBindingAndType(STB_GLOBAL, STT_OBJECT);
    entry.setVisibility(STV_HIDDEN);
    entry.st_shndx = sections.size();
    entry.st_value = size;
    entry.st_size = constant.bytes.size();
    addSymbol(constant.name, entry);
    section.pieces.emplace_back(size, constant.bytes);
    size += constant.bytes.size();
    alignment = std::max(alignment, constant.alignment);
  }
  if (section.pieces.empty())
    return;
  section.header.sh_type = SHT_PROGBITS;
  section.header.sh_flags = data.flags;
  section.header.sh_size = size;
  section.header.sh_addralign = alignment.value();
  sections.push_back(std::move(section));
}

void ObjectMerger::applyVisibility(FindPublicSymbol findPublic) {
  for (auto &[name, entry] : symbols) {
    if (entry.getBinding() == STB_LOCAL || !isInSection(entry))
      continue;
    std::optional<PublicSymbol> exported;
    if (entry.getVisibility() == STV_DEFAULT)
      exported = findPublic(name);
    entry.setVisibility(STV_DEFAULT);
    entry.setBinding(!exported          ? STB_LOCAL
                     : exported->isWeak ? STB_WEAK
                                        : STB_GLOBAL);
    if (exported)
      name = exported->name;
  }
}

/// Returns the symbol table, in which the local symbols must come first, and
/// has the sections refer to that order.
std::vector<Elf::Sym> ObjectMerger::sortSymbols(StringTableBuilder &strings) {
  std::vector<Elf::Sym> table;
  std::vector<uint32_t> places(symbols.size());
  for (bool takesLocal : {true, false}) {
    for (auto [place, symbol] : zip_equal(places, symbols)) {
      if (takesLocal != (symbol.entry.getBinding() == STB_LOCAL))
        continue;
      place = table.size();
      table.push_back(symbol.entry);
      table.back().st_name = symbol.name.empty() ? 0 : strings.add(symbol.name);
    }
  }
  for (Section &section : sections) {
    for (Elf::Rela &relocation : section.relocations)
      relocation.setSymbol(places[relocation.getSymbol(false)], false);
    if (section.header.sh_type == SHT_GROUP)
      section.header.sh_info = places[section.header.sh_info];
  }
  return table;
}

ObjectMerger::Section &ObjectMerger::addTable(StringRef name, uint32_t type) {
  Section &section = sections.emplace_back(Section{name});
  section.header.sh_type = type;
  section.header.sh_addralign = alignof(uint64_t);
  return section;
}

void ObjectMerger::writeSection(Section &section, raw_ostream &os) {
  auto writeAt = [&](uint64_t offset, ArrayRef<char> bytes) {
    os.write_zeros(offset - os.tell()).write(bytes.data(), bytes.size());
  };
  uint64_t start =
      alignTo(os.tell(), MaybeAlign(section.header.sh_addralign).valueOrOne());
  writeAt(start, section.members.empty()
                     ? asBytes<Elf::Rela>(section.relocations)
                     : asBytes<Elf::Word>(section.members));
  for (auto [offset, bytes] : section.pieces)
    writeAt(start + offset, bytes);
  section.header.sh_offset = start;
  if (section.header.sh_type != SHT_NOBITS)
    section.header.sh_size = os.tell() - start;
}

void ObjectMerger::write(raw_pwrite_stream &os) {
  uint32_t symbolTable = sections.size(), stringTable = symbolTable + 1;
  StringTableBuilder strings(StringTableBuilder::ELF);
  std::vector<Elf::Sym> table = sortSymbols(strings);
  Section &symtab = addTable(".symtab", SHT_SYMTAB);
  symtab.header.sh_entsize = sizeof(Elf::Sym);
  symtab.header.sh_link = stringTable;
  symtab.header.sh_info = count_if(table, [](const Elf::Sym &symbol) {
    return symbol.getBinding() == STB_LOCAL;
  });
  symtab.pieces = {{0, asBytes<Elf::Sym>(table)}};

  addTable(".strtab", SHT_STRTAB);
  for (Section &section : drop_begin(sections)) {
    section.header.sh_name = strings.add(section.name);
    if (is_contained({SHT_RELA, SHT_GROUP}, section.header.sh_type))
      section.header.sh_link = symbolTable;
  }
  strings.finalizeInOrder();
  std::vector<uint8_t> text(strings.getSize());
  strings.write(text.data());
  sections.back().pieces = {{0, asBytes<uint8_t>(text)}};

  os.write_zeros(sizeof header);
  for (Section &section : drop_begin(sections))
    writeSection(section, os);
  os.write_zeros(offsetToAlignment(os.tell(), Align::Of<uint64_t>()));
  header.e_shoff = os.tell();
  header.e_shnum = sections.size();
  header.e_shstrndx = stringTable;
  for (const Section &section : sections)
    os.write(reinterpret_cast<const char *>(&section.header),
             sizeof section.header);
  os.pwrite(reinterpret_cast<const char *>(&header), sizeof header, 0);
}

void latebind::mergeObjects(const Objects &objects, ArrayRef<DataSection> data,
                            FindPublicSymbol findPublic,
                            raw_pwrite_stream &os) {
  ObjectMerger merger;
  for (const std::unique_ptr<MemoryBuffer> &object : objects)
    merger.addObject(*object);
  for (const DataSection &section : data)
    merger.addData(section);
  merger.applyVisibility(findPublic);
  merger.write(os);
}
